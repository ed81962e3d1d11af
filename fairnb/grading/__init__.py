"""Mark a class's notebooks with the instructor's own checks.

nbgrader and otter-grader both run a submission in one kernel and then test
what it left there, so a student can redefine what a test reads, and a dead
kernel loses every exercise after it. nbgrader also knows cells by metadata
that some editors drop, and brings a database and JupyterLab. Otter marks a
class in Docker, with tests in a format of its own. Neither is used.

Nor is a Jupyter kernel: a process that has run the chapter can be forked for
each student, where a kernel would have to run it again.

Workers import this package before they limit NumPy's threads, so this file
imports nothing.
"""
