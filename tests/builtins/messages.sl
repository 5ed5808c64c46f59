#include "expect.h"
surface messages()
{
    float number = -1, three[3];
    color paint;
    string text;
    TRUE(displacement("height", number)); SAME(number, 2 * s);
    TRUE(displacement("paint", paint)); SAME(paint, color(s, t, 1));
    TRUE(displacement("depth", number)); SAME(number, 7);
    // What is absent or does not fit leaves the variable alone.
    TRUE(!displacement("absent", number) && !displacement("paint", number) && !displacement("depth", text));
    TRUE(!atmosphere("depth", number) && !incident("depth", number) && !opposite("depth", number));
    SAME(number, 7);

    TRUE(option("Format", three) && three[0] == 16 && three[1] == 16 && three[2] == 1);
    TRUE(attribute("Sides", number) && number == 2); TRUE(!attribute("user:absent", number));
    TRUE(rendererinfo("renderer", text)); SAME(text, "rumple");
    SAME(shadername(), "messages");
    SAME(shadername("surface"), "messages"); SAME(shadername("displacement"), "flat"); SAME(shadername("atmosphere"), "");
    DONE;
}
