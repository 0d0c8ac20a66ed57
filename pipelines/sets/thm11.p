include('sets.ax').
fof(goal, conjecture, ![A,B]: (disjoint(minus(A,B),B))).
