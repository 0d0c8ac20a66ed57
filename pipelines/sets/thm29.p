include('sets.ax').
fof(goal, conjecture, ![A,B]: (subset(union(A,meet(A,B)),A))).
