include('sets.ax').
fof(goal, conjecture, ![A,B]: (disjoint(A,B) => disjoint(B,A))).
