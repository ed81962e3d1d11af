# %% tags=["exercise-1"]
coin_acc, coin_spd = 0.75 * on_compas.acc, on_compas.spd

# %% tags=["exercise-2"]
calm_forest = RandomForestClassifier(20, min_samples_split=20)
calm = fold.score(calm_forest)

# %% tags=["exercise-2"]
calm_forest = RandomForestClassifier(min_samples_leaf=20)
calm = fold.score(logistic())

# %% tags=["exercise-1", "right"]
coin_acc = f"{on_compas.acc - (on_compas.acc - 0.5) / 4:.1%}"
coin_spd = round(0.75 * on_compas.spd, 2)

# %% tags=["exercise-2", "right"]
calm_forest = RandomForestClassifier(30, min_samples_leaf=20, random_state=7)
calm = pd.Series(fold.score(calm_forest)).round(3)

# %% tags=["exercise-2"]
calm_forest = logistic()
calm = fold.score(calm_forest)
