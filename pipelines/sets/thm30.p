include('sets.ax').
fof(goal, conjecture, ![A,B]: (subset(minus(union(A,B),B),A))).
