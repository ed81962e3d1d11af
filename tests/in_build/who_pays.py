# %% tags=["exercise-1"]
on_separate_rows, the_noise, the_systematic_part = 5.8, 2.1, 3.7

# %% tags=["exercise-2"]
nearest = 0.75
clear_if_gains = each.clear[each.decided].mean()
clear_if_loses = each.clear[~each.decided].mean()

# %% tags=["exercise-3"]
per_thousand = 1000 * ends.groupby("data")["privileged lose"].mean()

# %% tags=["exercise-2"]
nearest = 0.4
clear_if_gains = each.clear[each.decided & ~each.before].mean()
clear_if_loses = each.clear[each.before & ~each.decided].mean()

# %% tags=["exercise-1", "right"]
draws = np.random.default_rng(0).random((3, 1_000_000))
a, again, b = draws < [[0.3], [0.3], [0.7]]
on_separate_rows, the_noise = 10 * np.mean(a != b), 10 * np.mean(a != again)
the_systematic_part = on_separate_rows - the_noise

# %% tags=["exercise-2", "right"]
nearest = "3/4"
clear_if_gains = f"{each.query('decided > before').clear.mean():.0%}"
clear_if_loses = round(each.query("decided < before").clear.mean(), 2)

# %% tags=["exercise-3", "right"]
per_thousand = {
    title: round(1000 * rows["privileged lose"].mean())
    for title, rows in ends.query("rule == 'parity'").groupby("data")
}
