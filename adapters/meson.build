subdir('os')
subdir('net')
