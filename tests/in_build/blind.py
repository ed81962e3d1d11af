# %% tags=["exercise-1"]
share_approved = (score > 0.5).mean()

# %% tags=["exercise-2"]
opportunity = BlindThreshold(logistic(), group="race", bound=0.02)

# %% tags=["exercise-2"]
opportunity = BlindThreshold(
    logistic(), group="race", criterion="equal_opportunity", bound=0.02
)

# %% tags=["exercise-1", "right"]
scan = [measure(judging, score >= c) for c in np.linspace(0, 1, 101)]
best = max((m for m in scan if abs(m["spd"]) < 0.05), key=lambda m: m["acc"])
share_approved = f"{best['approved']:.0%}"

# %% tags=["exercise-2", "right"]
opportunity = BlindThreshold(
    logistic(), group="race", criterion="equal_opportunity", bound=0.01
).fit(learning.X, learning.y)

# %% tags=["exercise-2"]
opportunity = BlindThreshold(
    logistic(), group="race", criterion="equal_opportunity"
).fit(learning.X, learning.y)
