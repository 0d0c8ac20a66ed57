include('sets.ax').
fof(goal, conjecture, ![A]: (subset(minus(A,A),empty))).
