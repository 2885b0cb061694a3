subdir('os')
