#pragma once

#include <QObject>

#include <map>
#include <memory>
#include <string_view>

namespace ts::test {

/// What makes each test class of this program, by its name.
inline std::map<std::string_view, std::unique_ptr<QObject> (*)()>& testClasses() {
    static std::map<std::string_view, std::unique_ptr<QObject> (*)()> classes;
    return classes;
}

/// A constant of this type adds a test class to the program.
template <class Test> struct Registered {
    Registered() {
        const std::string_view name = Test::staticMetaObject.className();
        testClasses()[name.substr(name.rfind(':') + 1)] = []() -> std::unique_ptr<QObject> {
            return std::make_unique<Test>();
        };
    }
};

} // namespace ts::test
