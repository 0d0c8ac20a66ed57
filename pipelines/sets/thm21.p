include('sets.ax').
fof(goal, conjecture, ![A,B]: (disjoint(A,B) => subset(A,minus(A,B)))).
