title: Theano
packages: [theano]
projects: theano
module: theano
checks: [matmul, conv, jit]
