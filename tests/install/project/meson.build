project('user', 'c')
executable('app', 'app.c', dependencies: dependency('zprof'))
