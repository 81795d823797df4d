include(GNUInstallDirs)

# The programs look for one another in their own folder.
install(TARGETS tensorscope tensorscope-gui)
if(TARGET tensorscope-torch)
    install(TARGETS tensorscope-torch)
endif()

install(FILES tensorscope.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES tensorscope.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(FILES mime.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages RENAME tensorscope.xml)
install(FILES metainfo.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/metainfo RENAME app.tensorscope.Tensorscope.metainfo.xml)
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME tensorscope)
install(FILES tensorscope.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(manual ${CMAKE_INSTALL_DATADIR}/doc/tensorscope)
install(FILES ../README.md ../LICENSE DESTINATION ${manual})
install(DIRECTORY ../docs DESTINATION ${manual})
