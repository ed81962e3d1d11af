# %% tags=["exercise-1"]
causal_flips, relabeled = "none", other_life
quick_flips = {
    name: (own.admits(relabeled) != own.admits(test)).mean()
    for name, own in schools.items()
}

# %% tags=["exercise-2"]
new_chance = old_chance / 10

# %% tags=["exercise-2"]
new_chance = np.full(len(test), places)

# %% tags=["exercise-1", "right"]
causal_flips = "None"
relabeled = test[FORM].assign(race=np.where(test["race"] == 1, 0, 1))
quick_flips = pd.Series(
    {
        name.title(): 100 * np.mean(own.admits(relabeled) != own.admits(test))
        for name, own in schools.items()
    }
).round(1)

# %% tags=["exercise-2", "right"]
new_chance = pd.Series(0.1 * old_chance + 0.9 * old_chance.mean(), test.index)
