project: xgboost
names: xgboost(-cu\d+)?
incidental: true
separate_projects: true
known_to: 3.5
gaps:
  - platform: osx
    reason: XGBoost's wheels for macOS are CPU builds.
    fix: use Linux or Windows.
  - platform: aarch64
    versions: ..3.1.3
    reason: XGBoost's wheels for Arm are CPU builds before 3.1.3.
    fix: take a later one.

# Read from the wheels for Linux, which hold their own CUDA runtime. Those before 1.6 were not read.
releases:
  - {versions: 1.6..1.7, python: 3.7.., cuda: 11.0}
  - {versions: 1.7..2.0, python: 3.8.., cuda: 11.8}
  - {versions: 2.0..2.1.4, python: 3.8.., cuda: 11.8}
  - {versions: 2.1.4..3.2, python: 3.8.., cuda: 12.8}
  - {versions: 3.2..3.3, python: 3.10.., cuda: 12.9}
  - {versions: 3.3..3.4, python: 3.12.., cuda: 12.9}
  - {versions: 3.4.., python: 3.12.., cuda: 13.3}
  - {versions: 3.4.., python: 3.12.., cuda: 12.9, project: xgboost-cu12}
  - {versions: 3.1..3.4, python: 3.10.., cuda: 13.0, project: xgboost-cu13}

kernels:
  - {versions: ..1.7, sass: 35 50 60 70 80, ptx: 80}
  - {versions: ..2.0, sass: 50 60 70 80, ptx: 80}
  - {versions: ..2.1.4, sass: 50 60 70 80 90, ptx: 90}
  - {versions: ..3.3, cuda: 12..13, sass: 50 60 70 80 90 100 120, ptx: 120}
  - {sass: 75 80 90 100 120, ptx: 120}
