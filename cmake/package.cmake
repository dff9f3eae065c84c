# `make package` gives a .tar.gz, and on Debian and its kin a .deb too.
set(CPACK_GENERATOR TGZ)
if(EXISTS /etc/debian_version)
    list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_VENDOR ebbpool)
set(CPACK_PACKAGE_CONTACT "The ebbpool project")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_PACKAGE_DESCRIPTION "Temporary arrays for numerical code, on the CPU, CUDA, Metal and OpenCL.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libc6)
# Told of make, CPack would first build everything, tests included. It builds nothing for Ninja, and
# does not need it.
set(CPACK_CMAKE_GENERATOR Ninja)
include(CPack)
