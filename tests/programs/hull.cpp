#include "shapes.hpp"

namespace geometry
{

static bool turns_left(const Path &path, const Point &next)
{
	return (path.from_top(0) - path.from_top(1)).cross(next - path.from_top(1)) > 0;
}

Path lower_hull(const Path &points)
{
	Path hull;

	points.each([&hull](const Point &point) {
		while (hull.size() > 1 && !turns_left(hull, point))
			hull.pop();
		hull.push(point);
	});
	return hull;
}

double total_area(const Stack<const Shape *, 4> &shapes)
{
	double total = 0;

	shapes.each([&total](const Shape *shape) { total += shape->area(); });
	return total;
}

} // namespace geometry
