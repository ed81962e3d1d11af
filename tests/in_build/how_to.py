# %% tags=["exercise-1"]
lowest_ratio = "falls"
finer = fairnb.audit(loans, group="single", **asked)

# %% tags=["exercise-1", "right"]
lowest_ratio = "rises"
finer = fairnb.audit(loans, group=["afam", "single"], **asked)

# %% tags=["exercise-1"]
lowest_ratio = "falls"
finer = fairnb.audit(
    loans, group=["afam", "single"], decision="deny", favorable="yes"
)

# %% tags=["exercise-2"]
as_seen = loans.assign(repaid=np.where(loans.deny == "no", "yes", None))
honest = fairnb.audit(as_seen.dropna(subset="repaid"), group="afam", **asked)

# %% tags=["exercise-2"]
as_seen, honest = loans.assign(repaid="yes"), audit

# %% tags=["exercise-1", "right"]
lowest_ratio = "Fall"
paired = loans.assign(pair=loans.single + ", " + loans.afam)
finer = fairnb.audit(paired, group="pair", **asked)

# %% tags=["exercise-2", "right"]
as_seen = loans.assign(repaid=loans.deny.map({"no": "yes", "yes": ""}))
honest = fairnb.audit(as_seen, group="afam", privileged="no", **asked)

# %% tags=["exercise-2"]
as_seen, honest = loans.query("deny == 'no'").assign(repaid="yes"), audit
