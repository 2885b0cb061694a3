subdir('os')
subdir('net')
subdir('rpc')
