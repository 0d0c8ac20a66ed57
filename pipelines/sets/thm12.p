include('sets.ax').
fof(goal, conjecture, ![A,B,C]: (disjoint(meet(A,B),minus(C,B)))).
