from register import Register

register = Register("trials.db")
for i in range(2500):
    r, x = 2.8 + i / 2500, 0.3
    for _ in range(100):
        x = r * x * (1 - x)
    register.add(r, 0.3, x)
register.close()
