# %% tags=["exercise-1"]
enough = 40


def office_p(total: int) -> float:
    return hypergeom.cdf(total // 5, total, total * 6 // 10, total // 2)


# %% tags=["exercise-2"]
power = (p_values(planted, planted_in) <= alpha).mean(axis=0)

# %% tags=["exercise-3"]
second_rate, again_rate = "as high", next_year.max(axis=1)

# %% tags=["exercise-1", "right"]
enough = "20"


def office_p(total):
    tail = hypergeom.cdf(0.2 * total, total, round(0.6 * total), total // 2)
    return round(2 * tail, 2)


# %% tags=["exercise-2", "right"]
again = rng.binomial(planted_in, planted_rate, (20000, 3))
significant = corrected(p_values(again, planted_in), "race, sex") <= alpha
power = 100 * pd.DataFrame(significant, columns=planted_in.index).mean()

# %% tags=["exercise-3", "right"]
second_rate = "Between"
worst = this_year.argmax(axis=1, keepdims=True)
again_rate = np.take_along_axis(next_year, worst, axis=1).round(2)
