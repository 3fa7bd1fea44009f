title: LightGBM
packages: [lightgbm]
projects: lightgbm
module: lightgbm
checks: [train]
incidental: true
