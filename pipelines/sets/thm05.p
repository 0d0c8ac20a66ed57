include('sets.ax').
fof(goal, conjecture, ![A,B]: (subset(union(A,B),union(B,A)))).
