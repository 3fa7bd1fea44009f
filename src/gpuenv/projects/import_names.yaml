# Modules whose project on PyPI has another name than theirs.
projects:
  absl: absl-py
  attr: attrs
  Bio: biopython
  bs4: beautifulsoup4
  Crypto: pycryptodome
  cv2: opencv-python
  cleanfid: clean-fid
  dateutil: python-dateutil
  distutils: setuptools
  docx: python-docx
  dotenv: python-dotenv
  ffmpeg: ffmpeg-python
  fitz: pymupdf
  git: gitpython
  google.protobuf: protobuf
  hydra: hydra-core
  imwatermark: invisible-watermark
  jwt: pyjwt
  Levenshtein: levenshtein
  magic: python-magic
  mpl_toolkits: matplotlib
  multipart: python-multipart
  numa: py-libnuma
  OpenGL: pyopengl
  OpenSSL: pyopenssl
  osgeo: gdal
  PIL: pillow
  pkg_resources: setuptools<81
  pylab: matplotlib
  pynvml: nvidia-ml-py
  pywt: pywavelets
  serial: pyserial
  skimage: scikit-image
  sklearn: scikit-learn
  skvideo: scikit-video
  speech_recognition: speechrecognition
  tree: dm-tree
  umap: umap-learn
  whisper: openai-whisper
  yaml: pyyaml
  zmq: pyzmq

# The standard library's modules that only some releases of Python 3 have. No package on PyPI adds them.
standard:
  [aifc, annotationlib, asynchat, asyncore, audioop, cgi, cgitb, chunk, compression, crypt, imghdr, imp, lib2to3,
   mailcap, nis, nntplib, ossaudiodev, pipes, smtpd, sndhdr, spwd, sunau, telnetlib, tomllib, uu, xdrlib]
