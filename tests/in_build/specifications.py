# %% tags=["exercise-1", "right"]
spd_then = "widens"


def refuses(quota: float) -> np.ndarray:
    return scored[try_on] <= np.quantile(scored[fit_on], quota)


# %% tags=["exercise-1"]
spd_then = "narrows"


def refuses(quota: float) -> np.ndarray:
    return scored[try_on] <= quota


# %% tags=["exercise-2"]
with_quota = crossed.query("threshold.str.contains('quota')")
quota_moves = moves.spd

# %% tags=["exercise-2"]
with_quota = results.query("threshold.str.contains('quota')")
quota_moves = {c: distances(c, with_quota).spd.mean() for c in CHOICES}
quota_moves["model"] = 0

# %% tags=["exercise-1", "right"]
spd_then = "Narrow"


def refuses(quota):
    return (pd.Series(scored[try_on]).rank(pct=True) <= quota).astype(int)


# %% tags=["exercise-2", "right"]
with_quota = results.index.get_level_values("threshold").str.contains("quota")
quota_moves = pd.Series(
    {c: distances(c, results[with_quota]).spd.mean() for c in CHOICES}
)
quota_moves = quota_moves.sort_values().round(1).to_frame()
