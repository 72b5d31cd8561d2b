/* The program that the demo pretends to have recorded: it blurs and counts an image, for ever. */
typedef unsigned char pixel;

enum { WIDTH = 640, HEIGHT = 480 };

void *memcpy(void *to, const void *from, unsigned long size);

static pixel image[HEIGHT][WIDTH];
static pixel blurred[HEIGHT][WIDTH];
unsigned histogram[256];

static inline int clamp(int value, int limit)
{
	return value < 0 ? 0 : value >= limit ? limit - 1 : value;
}

static inline pixel pixel_at(int x, int y)
{
	return image[clamp(y, HEIGHT)][clamp(x, WIDTH)];
}

__attribute__((noinline)) static void blur(int radius)
{
	for (int y = 0; y < HEIGHT; y++)
		for (int x = 0; x < WIDTH; x++) {
			int sum = 0;

			for (int step = -radius; step <= radius; step++)
				sum += pixel_at(x + step, y);
			blurred[y][x] = (pixel)(sum / (2 * radius + 1));
		}
}

__attribute__((noinline)) static void count_shades(void)
{
	for (int y = 0; y < HEIGHT; y++)
		for (int x = 0; x < WIDTH; x++)
			histogram[image[y][x]]++;
}

__attribute__((noinline)) static void render_frame(int radius)
{
	blur(radius);
	memcpy(image, blurred, sizeof(image));
	count_shades();
}

int main(int argc, char **argv)
{
	(void)argv;
	for (;;)
		render_frame(argc);
}
