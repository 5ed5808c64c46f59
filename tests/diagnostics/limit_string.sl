displacement doubled()
{
    string text = "ab";
    for (float i = 0; i < 40; i++)
        text = concat(text, text);
}
