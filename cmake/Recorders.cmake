# Writes generated/CaptureScript.h, with the files that `tensorscope capture-script` prints.
set(recorders ${TENSORSCOPE_ROOT}/app/cli/recorders)
set(recording ${TENSORSCOPE_ROOT}/app/python/tensorscope/_recording)
file(GLOB files ${recorders}/*.* ${recording}/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
file(READ ${recording}/capture.py CAPTURE_SCRIPT)
# The two Python files are printed as one, so the second loses what it imports from the first.
file(READ ${recording}/replay.py REPLAY_SCRIPT)
string(REGEX REPLACE "from __future__ import annotations\n\n|from .capture import \\([^)]*\\)\n\n" ""
       REPLAY_SCRIPT "${REPLAY_SCRIPT}")
string(APPEND CAPTURE_SCRIPT "\n\n${REPLAY_SCRIPT}\n\n__all__ += [\"replay\"]\n")
file(READ ${recorders}/tensorscope_record.h RECORD_HEADER)
file(READ ${recorders}/llama_cpp.cpp.in LLAMA_RECORDER)
string(CONFIGURE "${LLAMA_RECORDER}" LLAMA_RECORDER @ONLY)
configure_file(${TENSORSCOPE_ROOT}/app/cli/CaptureScript.h.in generated/CaptureScript.h @ONLY)
