# make INSTDIR=PREFIX/lib/muster/spectcl
INSTDIR = /usr/lib/muster/spectcl
include $(INSTDIR)/etc/SpecTcl_Makefile.include

USERCXXFLAGS = -std=c++11
OBJECTS = telescope_app.o

SpecTcl: $(OBJECTS)
	$(CXXLD) -o SpecTcl $(OBJECTS) $(USERLDFLAGS) $(LDFLAGS)

clean:
	rm -f $(OBJECTS) SpecTcl
