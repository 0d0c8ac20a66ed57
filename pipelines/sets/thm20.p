include('sets.ax').
fof(goal, conjecture, ![A,B]: (subset(A,B) => subset(minus(A,B),empty))).
