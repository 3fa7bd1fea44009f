title: LightGBM
package: lightgbm
has_cpu_builds: true
only_when_asked: true
