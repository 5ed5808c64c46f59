displacement hoard()
{
    string text = "ab";
    for (float i = 0; i < 14; i++)
        text = concat(text, text);
    for (float i = 0; i < 30000; i++)
        text = concat(text, "c");
}
