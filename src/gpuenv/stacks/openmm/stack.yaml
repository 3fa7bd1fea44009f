title: OpenMM
package: openmm
has_cpu_builds: true
only_when_asked: true
loads_ptx: true
