include('sets.ax').
fof(goal, conjecture, ![A]: (subset(union(A,A),A))).
