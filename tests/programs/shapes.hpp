// Used by both files of the C++ program, so that dsymutil keeps one copy for both to refer to.
#pragma once

namespace geometry
{

struct Point {
	double x, y;

	Point operator-(const Point &other) const
	{
		return {x - other.x, y - other.y};
	}
	double cross(const Point &other) const;
};

inline double Point::cross(const Point &other) const
{
	return x * other.y - y * other.x;
}

template <typename T, int capacity> class Stack
{
	T items[capacity];
	int count = 0;

      public:
	void push(const T &item)
	{
		if (count < capacity)
			items[count++] = item;
	}
	void pop()
	{
		count--;
	}
	int size() const
	{
		return count;
	}
	const T &from_top(int depth) const
	{
		return items[count - 1 - depth];
	}
	template <typename Visit> void each(Visit visit) const
	{
		for (int i = 0; i < count; i++)
			visit(items[i]);
	}
};

using Path = Stack<Point, 64>;

struct Shape {
	virtual double area() const = 0;
};

Path lower_hull(const Path &points);
double total_area(const Stack<const Shape *, 4> &shapes);

} // namespace geometry
