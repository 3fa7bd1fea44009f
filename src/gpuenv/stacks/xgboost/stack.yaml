title: XGBoost
package: xgboost
names: [py-xgboost]
gpu_names: [py-xgboost-gpu]
cpu_names: [py-xgboost-cpu]
has_cpu_builds: true
only_when_asked: true
