compiler_files: [bin/ptxas, nvvm/libdevice/libdevice*.bc]
