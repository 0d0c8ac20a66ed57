include('sets.ax').
fof(goal, conjecture, ![A,B]: (subset(A,union(A,B)))).
