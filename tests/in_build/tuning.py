# %% tags=["exercise-1"]
they_approve = "everyone"
gapless = [tried.loc[tried["spd"].idxmin(), "setting"]]

# %% tags=["exercise-1", "right"]
they_approve = "everyone"
gapless = tried.query("data == @compas.title and spd == 0").setting.unique()

# %% tags=["exercise-2"]
same_at = 1 - fitting.y.mean()

# %% tags=["exercise-1", "right"]
they_approve = "No one"
gapless = tried[tried.data == compas.title].groupby("setting").spd.mean() == 0

# %% tags=["exercise-2", "right"]
same_at = f"{fitting.y.mean():.1%}"
