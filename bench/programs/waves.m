% The wave equation on a square, as Octave's users write it.
n = 1000;
[x, y] = meshgrid(linspace(-1, 1, n));
u = exp(-40 * (x.^2 + y.^2));
previous = u;
for step = 1:60
  laplacian = circshift(u, 1) + circshift(u, -1) + circshift(u, 1, 2) + circshift(u, -1, 2) - 4 * u;
  [u, previous] = deal(2 * u - previous + 0.25 * laplacian, u);
end
printf("%.17g\n", sum(u(:).^2));
