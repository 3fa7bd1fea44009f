extensions:
  libraries: [libc10*.so, libtorch*.so]
  # The namespaces c10, at and torch, as C++ mangles them in functions, vtables and type information.
  symbols: _Z(T[VIS])?NK?(3c10|2at|5torch)
  # flash-attn's 2.5.8+cu122torch2.1, and PyG's 2.1.2+pt21cu118.
  version_tag: (?:torch|pt)(\d)\.?(\d+)
