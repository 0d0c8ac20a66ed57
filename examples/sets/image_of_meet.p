% The image of an intersection lies within both images.
include('sets.ax').
fof(image_of_meet, conjecture, ![R,A,B]: subset(image(R,meet(A,B)),meet(image(R,A),image(R,B)))).
