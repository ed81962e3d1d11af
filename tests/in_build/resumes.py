# %% tags=["exercise-1"]
name_error = estimate(resumes).error

# %% tags=["exercise-1"]
name_error = estimate(resumes, cluster=None).error

# %% tags=["exercise-2"]
repaired = estimate(black_skilled).points

# %% tags=["exercise-2"]
repaired = estimate(resumes, "called ~ black + special_skills").points

# %% tags=["exercise-1", "right"]
name_error = estimate(resumes, cluster="firstname")[["error"]].round(2)

# %% tags=["exercise-1", "right"]
spread = by_name["mean"].groupby("race").agg(["var", "size"])
name_error = 100 * np.sqrt((spread["var"] / spread["size"]).sum())

# %% tags=["exercise-2", "right"]
repaired = estimate(black_skilled, "called ~ special_skills + black").points
repaired = round(repaired, 1)
