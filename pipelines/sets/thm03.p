include('sets.ax').
fof(goal, conjecture, ![A,B]: (subset(minus(A,B),A))).
