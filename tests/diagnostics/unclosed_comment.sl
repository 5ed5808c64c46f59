displacement open() {} /* the end
