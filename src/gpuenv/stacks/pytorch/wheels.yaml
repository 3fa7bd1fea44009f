project: torch
names: torch
companions: torchvision|torchaudio
gaps:
  - platform: win
    reason: On Windows, the default index has only CPU builds of PyTorch.
    fix: name PyTorch's own index.
  - platform: aarch64
    versions: ..2.11
    reason: For Arm, the default index has only CPU builds of PyTorch before 2.11.
    fix: name PyTorch's own index.
index: PyTorch's {tag} index, whose address ends in /whl/{tag}
known_to: 2.16
undeclared:
  numpy<2: ..2.3

# From PyTorch's RELEASE.md, its page of previous versions and the wheels' own requirements.
# That page has no 1.3, and does not say which CUDA the default wheels before 1.2 have.
releases:
  - {versions: ..1.0, python: 2.7..3.8, cuda: 9.0, tags: 80 92}
  - {versions: 1.0..1.1, python: 2.7..3.8, cuda: 9.0, tags: 80 100, goes_with: {torchvision: 0.2}}
  - {versions: 1.1..1.2, python: 2.7..3.8, cuda: 9.0, tags: 100, goes_with: {torchvision: 0.3}}
  - {versions: 1.2..1.3, python: 2.7..3.8, cuda: 10.0, tags: 92, goes_with: {torchvision: 0.4}}
  - {versions: 1.3..1.4, python: 2.7..3.9, cuda: 10.1, tags: 92 100}
  - {versions: 1.4..1.5, python: 2.7..3.9, cuda: 10.1, tags: 92 100, goes_with: {torchvision: 0.5}}
  - {versions: 1.5..1.6, python: 3.5..3.9, cuda: 10.2, tags: 92 101, goes_with: {torchvision: 0.6}}
  - {versions: 1.6..1.7, python: 3.6..3.9, cuda: 10.2, tags: 92 101, goes_with: {torchvision: 0.7}}
  - {versions: 1.7..1.8, python: 3.6..3.10, cuda: 10.2, tags: 92 101 110, goes_with: {torchvision: 0.8, torchaudio: 0.7}}
  - {versions: 1.8..1.9, python: 3.6..3.10, cuda: 10.2, tags: 101 111, goes_with: {torchvision: 0.9, torchaudio: 0.8}}
  - {versions: 1.9..1.10, python: 3.6..3.10, cuda: 10.2, tags: 102 111, goes_with: {torchvision: 0.10, torchaudio: 0.9}}
  - {versions: 1.10..1.11, python: 3.6..3.10, cuda: 10.2, tags: 102 111 113, goes_with: {torchvision: 0.11, torchaudio: 0.10}}
  - {versions: 1.11..1.12, python: 3.7..3.11, cuda: 10.2, tags: 102 113 115, goes_with: {torchvision: 0.12, torchaudio: 0.11}}
  - {versions: 1.12..1.13, python: 3.7..3.11, cuda: 10.2, tags: 102 113 116, goes_with: {torchvision: 0.13, torchaudio: 0.12}}
  - {versions: 1.13..2.0, python: 3.7..3.12, cuda: 11.7, tags: 116 117, goes_with: {torchvision: 0.14, torchaudio: 0.13}}
  - {versions: 2.0..2.1, python: 3.8..3.12, cuda: 11.7, tags: 117 118, goes_with: {torchvision: 0.15, torchaudio: 2.0}}
  - {versions: 2.1..2.2, python: 3.8..3.12, cuda: 12.1, tags: 118 121, goes_with: {torchvision: 0.16, torchaudio: 2.1}}
  - {versions: 2.2..2.3, python: 3.8..3.13, cuda: 12.1, tags: 118 121, goes_with: {torchvision: 0.17, torchaudio: 2.2}}
  - {versions: 2.3..2.4, python: 3.8..3.13, cuda: 12.1, tags: 118 121, goes_with: {torchvision: 0.18, torchaudio: 2.3}}
  - {versions: 2.4..2.5, python: 3.8..3.13, cuda: 12.1, tags: 118 121 124, goes_with: {torchvision: 0.19, torchaudio: 2.4}}
  - {versions: 2.5..2.6, python: 3.9..3.14, cuda: 12.4, tags: 118 121 124, goes_with: {torchvision: 0.20, torchaudio: 2.5}}
  - {versions: 2.6..2.7, python: 3.9..3.14, cuda: 12.4, tags: 118 124 126, goes_with: {torchvision: 0.21, torchaudio: 2.6}}
  - {versions: 2.7..2.8, python: 3.9..3.14, cuda: 12.6, tags: 118 126 128, goes_with: {torchvision: 0.22, torchaudio: 2.7}}
  - {versions: 2.8..2.9, python: 3.9..3.14, cuda: 12.8, tags: 126 128 129, goes_with: {torchvision: 0.23, torchaudio: 2.8}}
  - {versions: 2.9..2.10, python: 3.10..3.15, cuda: 12.8, tags: 126 128 130, goes_with: {torchvision: 0.24, torchaudio: 2.9}}
  - {versions: 2.10..2.11, python: 3.10..3.15, cuda: 12.8, tags: 126 128 130, goes_with: {torchvision: 0.25, torchaudio: 2.10}}
  - {versions: 2.11..2.12, python: 3.10..3.15, cuda: 13.0, tags: 126 128 130, goes_with: {torchvision: 0.26, torchaudio: 2.11}}
  - {versions: 2.12..2.13, python: 3.10..3.15, cuda: 13.0, tags: 126 130 132, goes_with: {torchvision: 0.27}}
  - {versions: 2.13..2.14, python: 3.10..3.15, cuda: 13.0, tags: 126 130 132, goes_with: {torchvision: 0.28}}
  - {versions: 2.14..2.15, python: 3.10..3.15, cuda: 13.0, tags: 126 130 132, goes_with: {torchvision: 0.29}}
  - {versions: 2.15.., python: 3.11..3.15, cuda: 13.2, tags: 132}

# From PyTorch's build scripts and RELEASE.md, and torch.cuda.get_arch_list() in users' reports.
kernels:
  - {platform: aarch64, cuda: 13..14, sass: 80 90 100 110 120}
  - {cuda: 10..11, sass: 37 50 60 70}
  - {cuda: 11.0..11.1, sass: 37 50 60 70 75 80}
  - {cuda: 11.1..11.8, sass: 37 50 60 70 75 80 86}
  - {cuda: 11.8..12, sass: 37 50 60 70 75 80 86 90}
  - {cuda: 12..12.8, sass: 50 60 70 75 80 86 90}
  - {versions: 2.8..2.11, cuda: 12.8..13, sass: 70 75 80 86 90 100 120}
  - {cuda: 12.8..13, sass: 75 80 86 90 100 120}
  - {cuda: 13..14, sass: 75 80 86 90 100 120, ptx: 120}
