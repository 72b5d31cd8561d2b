// With hull.cpp, a C++ program that has templates, lambdas, virtual calls and local classes.
#include "shapes.hpp"

using namespace geometry;

namespace
{

class Polygon : public Shape
{
	Path corners;

      public:
	explicit Polygon(const Path &points) : corners(lower_hull(points))
	{
	}
	double area() const override;
};

double Polygon::area() const
{
	double twice = 0;
	Point last = corners.from_top(0);

	corners.each([&](const auto &corner) {
		twice += last.cross(corner - corners.from_top(0));
		last = corner;
	});
	return twice / 2;
}

} // namespace

int main(int argc, char **)
{
	struct Square : Shape {
		double side = 2;

		double area() const override
		{
			return side * side;
		}
	} square;
	Path points;
	Stack<const Shape *, 4> shapes;

	for (int i = 0; i < 40 * argc; i++)
		points.push({double(i), double(i * i % 17)});

	Polygon polygon(points);

	shapes.push(&polygon);
	shapes.push(&square);
	return int(total_area(shapes));
}
