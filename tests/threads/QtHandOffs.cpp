// Shows TSan the hand-offs between threads inside Qt, which is not built with it. The linker puts these functions in
// front of Qt's (see Threads.cmake).
#include <QThreadPool>

#include <sched.h>

#include <functional>

using Slot = QtPrivate::QSlotObjectBase;

// NOLINTBEGIN(*-reserved-identifier,readability-identifier-naming,cert-dcl*): the names are TSan's and the linker's
extern "C" {
void __tsan_acquire(void* address);
void __tsan_release(void* address);

void __real__ZN11QThreadPool5startESt8functionIFvvEEi(QThreadPool*, std::function<void()>, int);
void __wrap__ZN11QThreadPool5startESt8functionIFvvEEi(QThreadPool* pool, std::function<void()> work, int priority) {
    auto* const handed = new std::function<void()>(std::move(work));
    __tsan_release(handed);
    const auto run = [pool, handed] {
        __tsan_acquire(handed);
        (*handed)();
        delete handed;
        __tsan_release(pool);
    };
    __real__ZN11QThreadPool5startESt8functionIFvvEEi(pool, run, priority);
}

bool __real__ZN11QThreadPool11waitForDoneEi(QThreadPool*, int);
bool __wrap__ZN11QThreadPool11waitForDoneEi(QThreadPool* pool, int milliseconds) {
    const bool isDone = __real__ZN11QThreadPool11waitForDoneEi(pool, milliseconds);
    __tsan_acquire(pool);
    return isDone;
}

bool __real__ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv(
    QObject*, Slot*, Qt::ConnectionType, void*);
bool __wrap__ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv(
    QObject* receiver, Slot* slot, Qt::ConnectionType type, void* result) {
    struct Handed : Slot {
        explicit Handed(Slot* slot) : Slot(&act), inner(slot) {}
        static void act(int operation, Slot* self, QObject* object, void** arguments, bool* /*isSame*/) {
            auto* const handed = static_cast<Handed*>(self);
            __tsan_acquire(handed);
            if (operation == Call) {
                handed->inner->call(object, arguments);
                __tsan_release(handed); // Qt's reference count orders this before the sender's Destroy
            }
            if (operation == Destroy) {
                handed->inner->destroyIfLastRef();
                delete handed;
            }
        }
        Slot* inner;
    };
    auto* const handed = new Handed(slot);
    __tsan_release(handed);
    return __real__ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv(
        receiver, handed, type, result);
}

/// TSan's own clone() aborts on the child that QProcess starts in the parent's memory, so the child gets a copy.
int __clone(int (*start)(void*), void* stack, int flags, void* argument, ...);
int cloneApart(int (*start)(void*), void* stack, int flags, void* argument, int* descriptor) asm("clone");
int cloneApart(int (*start)(void*), void* stack, int flags, void* argument, int* descriptor) {
    return __clone(start, stack, flags & ~CLONE_VM, argument, descriptor);
}

/// What these libraries allocate and copy for themselves is beyond TSan's sight in the same way. So is the lock
/// that the C library holds while it reads the time zone.
const char* __tsan_default_suppressions() {
    return "called_from_lib:libQt6Core.so\ncalled_from_lib:libQt6Gui.so\n"
           "called_from_lib:libQt6Test.so\ncalled_from_lib:libglib-2.0.so\n"
           "race:tzset_internal\n";
}
}
// NOLINTEND(*-reserved-identifier,readability-identifier-naming,cert-dcl*)
