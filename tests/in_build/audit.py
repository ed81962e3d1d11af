# %% tags=["exercise-1"]
by_size = audit

# %% tags=["exercise-1"]
by_size = fairnb.audit(
    defendants, **options | {"privileged": None, "favorable_when": "<8"}
)

# %% tags=["exercise-2"]
looser, now_lose = audit, equal.lose.sum()

# %% tags=["exercise-2"]
looser = fairnb.audit(defendants, **options, bound=0.2)
now_lose = looser.remedies.groups.lose.sum()

# %% tags=["exercise-1", "right"]
rest = {k: v for k, v in options.items() if k != "privileged"}
by_size = fairnb.audit(defendants, **rest, bound=bound)

# %% tags=["exercise-2", "right"]
looser = fairnb.audit(defendants, **options, bound=20 / 100)
now_lose = looser.remedies.groups.loc["Equal approval", ["lose"]].sum()
