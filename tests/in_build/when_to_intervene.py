# %% tags=["exercise-1"]
furthest = "baseline"
ours = dict(zip(copies, [baseline, reject, adversarial], strict=True))
other_spd = {
    name: measure(other_test, model.predict(other_test.X))["spd"]
    for name, model in ours.items()
}

# %% tags=["exercise-2"]
for_women, needed_margin = 0.3, 0.1

# %% tags=["exercise-1", "right"]
furthest, other_spd = "Baseline", {}
for name, model in sorted(copies.items()):
    decided = model.fit(other_train.X, other_train.y).predict(other_test.X)
    other_spd[name] = round(measure(other_test, decided)["spd"], 2)

# %% tags=["exercise-2", "right"]
for for_women in np.arange(0.5, 0.9, 0.005):
    decided = score >= np.where(woman, for_women, 0.5)
    if abs(measure(test, decided)["ppd"]) < 0.02:
        break
needed_margin = round((0.5 - for_women) / 2, 2)

# %% tags=["exercise-2"]
for for_women in np.arange(0.5, 0.9, 0.005):
    decided = score >= np.where(woman, for_women, 0.5)
    if abs(measure(test, decided)["ppd"]) < 0.02:
        break
needed_margin = (for_women - 0.5) / 2
