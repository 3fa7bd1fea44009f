title: XGBoost
packages: [xgboost, py-xgboost, py-xgboost-gpu, py-xgboost-cpu]
projects: xgboost(-cpu|-cu\d+)?
module: xgboost
checks: [train]
incidental: true
