select_gpu: pass `device="cuda"` to XGBoost
