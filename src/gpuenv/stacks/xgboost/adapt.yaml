projects:
  py-xgboost: xgboost
